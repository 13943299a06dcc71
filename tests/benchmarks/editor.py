"""CPU time and memory of the language server while someone types, beside a full lint. For Linux.

python -m tests.benchmarks.editor CORPUS [--edits 1000]
"""

import argparse
import compileall
import re
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from lsprotocol import types

from tests.benchmarks.measure import BIN, ROOT, once, scaled
from tests.editor.client import Editor, position

# Typed key by key as the last step of a test, then taken back. Much of it is broken on the way.
TYPED = """
- id: typed
  operation: get_task
  params: {id: "{{$uuid}}", historyLength: 1}
  expect:
    body:
      status:
        state: TASK_STATE_COMPLETED"""
SCALES = (1, 10)
STRETCH = 200


class Typist:
    def __init__(self, folder):
        self.editor = Editor(folder)
        largest = max(folder.glob("0-*.acts.yaml"), key=lambda path: path.stat().st_size)
        self.name, text = largest.name, largest.read_text()
        lists = list(re.finditer(r"(?m)^ *steps:\n( *)- .*(\n\1.*)*", text))
        middle = lists[len(lists) // 2]
        self.start, self.done = middle.end(), 0
        self.keys = [key + middle[1] * (key[0] == "\n") for key in re.findall(r"\n *|.", TYPED)]
        self.end, self.samples, self.memory = self.start, defaultdict(list), []
        self.editor.show(self.name, text)
        self.editor.diagnostics(self.name)

    def cpu(self):
        """Of all the server's threads, to the nanosecond."""
        tasks = Path(f"/proc/{self.editor.process.pid}/task").iterdir()
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9

    def timed(self, name, action):
        cpu, clock = self.cpu(), time.perf_counter()
        action()
        self.samples[f"{name}, by the clock"].append(time.perf_counter() - clock)
        time.sleep(0.002)  # the kernel books a thread's time when it stops running
        self.samples[name].append(self.cpu() - cpu)

    def press(self):
        if self.done % len(self.keys) == 0:
            # No two rounds give the same text, so that nothing can be remembered.
            start, key = self.start, f"\n# round {self.done}" + self.keys[0]
        else:
            start, key = self.end, self.keys[self.done % len(self.keys)]
        self.editor.replace(self.name, start, self.end, key)
        self.end, self.done = start + len(key), self.done + 1
        self.editor.diagnostics(self.name)

    def edit(self):
        self.timed("findings", self.press)
        at = position(self.editor.texts[self.name], self.end)
        method = types.TEXT_DOCUMENT_COMPLETION
        self.timed("completion", lambda: self.editor.ask(method, self.name, position=at))
        status = Path(f"/proc/{self.editor.process.pid}/status").read_text()
        self.memory.append(int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--edits", type=int, default=1000)
    arguments = parser.parse_args()
    compileall.compile_dir(ROOT / "tools/acts_tool", quiet=1)
    with tempfile.TemporaryDirectory() as work:
        folders = [scaled(arguments.corpus, Path(work, str(scale)), scale) for scale in SCALES]
        one, ten = typists = list(map(Typist, folders))
        lints = []
        for number in range(arguments.edits):  # in turns, so that noise hits all alike
            for typist in typists:
                typist.edit()
            if number % STRETCH == 0:
                lints.append(once([BIN / "acts-tool", "lint", folders[1]], (0, 1))[0])
        for typist in typists:
            typist.editor.quit()
    lint = statistics.median(lints)
    print(f"{arguments.edits} edits in {one.name}; `lint` of ten copies takes {lint:.2f} s\n")
    print("| Milliseconds | 1x | 10x | 10x over 1x | 10x over `lint` |\n|---|--:|--:|--:|--:|")
    summaries = {
        "mean": statistics.mean,
        "95th percentile": lambda s: statistics.quantiles(s, n=20)[-1],
    }
    for name in one.samples:
        for label, summary in summaries.items():
            small, large = summary(one.samples[name]), summary(ten.samples[name])
            figures = f"{small * 1000:.0f} | {large * 1000:.0f} | {large / small:.2f}"
            print(f"| {name}, {label} | {figures} | 1/{lint / large:.0f} |")
    for scale, typist in zip(SCALES, typists, strict=True):
        peaks = (max(typist.memory[n : n + STRETCH]) for n in range(0, arguments.edits, STRETCH))
        print(f"\nMB at {scale}x, for each {STRETCH} edits: {', '.join(f'{p:.0f}' for p in peaks)}")


if __name__ == "__main__":
    main()
