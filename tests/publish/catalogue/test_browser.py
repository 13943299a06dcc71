"""The site in a real Chromium. Any console error or outside request fails a test."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from acts_tool.protocol.prose import ERRORS
from tests.publish.reports import report, result

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
TIMEOUT_MS = 30_000
PHONE = {"width": 375, "height": 667}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on PATH")
    playwright.expect.set_options(timeout=TIMEOUT_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path_factory):
    """Open a page of a site, which is served from a folder below the server's root."""
    base, problems = tmp_path_factory.getbasetemp(), []
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=base))
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    origin = f"http://127.0.0.1:{server.server_port}/"
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])

    def block(route):
        problems.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.startswith(origin), block)
    context.on("console", lambda line: line.type == "error" and problems.append(line.text))
    context.on("weberror", lambda error: problems.append(str(error.error)))
    page = context.new_page()

    def go(site, address):
        page.goto(f"{origin}{site.relative_to(base)}/{address}")
        return page

    yield go
    context.close()
    server.shutdown()
    server.server_close()
    assert problems == []


@pytest.fixture(scope="module")
def small_corpus(write_corpus, tmp_path_factory):
    cancel = {"id": "c", "operation": "cancel_task", "params": {"id": "x"}}
    return write_corpus(
        tmp_path_factory.mktemp("small") / "a.acts.json",
        {"id": "CORE-A-001", "spec_ref": "3.1.1", "tags": ["smoke"], "name": "`pageSize` holds"},
        {"id": "CORE-B-001", "spec_ref": "3.1.10", "description": "See `id` in the message."},
        {"id": "CORE-C-001", "steps": [cancel], "preconditions": {"description": "Has `x`"}},
    )


@pytest.fixture(scope="module")
def small_site(build, small_corpus):
    return build(small_corpus)


def shown_ids(page):
    return page.locator(".tests tr:visible .id").all_inner_texts()


def search(page, query):
    page.get_by_role("textbox", name="Search").fill(query)  # as a paste: no key is pressed
    outcome = "matching document" if query else "Type to start"
    expect(page.locator(".md-search-result__meta")).to_contain_text(outcome)


@pytest.mark.slow
def test_the_filters_agree_with_list_and_live_in_the_url(visit, own_site, acts, root):
    def listed(*options):
        output = acts("list", root / "corpus", *options).stdout
        return [line.split()[0] for line in output.splitlines()]

    page = visit(own_site, "index.html")
    everything = shown_ids(page)
    for name, option, value in [
        ("level", "--level", "should"),
        ("binding", "--transport", "grpc"),
        ("operation", "--operation", "cancel_task"),
        ("tag", "--tag", "smoke"),
        ("behavior", "--behavior", "tck-cancel"),
        ("capability", "--capability", "streaming=false"),
    ]:
        page.select_option(f"[name={name}]", value)
        assert everything != shown_ids(page) == listed(option, value) != []
        page.get_by_text("Clear the filters").click()
        expect(page.locator("output")).to_have_text(f"{len(everything)} tests")

    page.fill("[name=text]", "TaskNotFound -32001")
    page.select_option("[name=binding]", "rest")
    ids = listed("--text", "TaskNotFound -32001", "--transport", "rest")
    query = dict(parse_qsl(urlsplit(page.url).query))
    assert query == {"text": "TaskNotFound -32001", "binding": "rest"}
    page.reload()
    assert shown_ids(page) == ids
    expect(page.locator("output")).to_have_text(f"{len(ids)} of {len(everything)} tests")
    expect(visit(own_site, "index.html?tag=unheard-of").locator(".empty")).to_be_visible()


@pytest.mark.slow
def test_a_count_on_the_coverage_page_is_that_of_the_list_it_links_to(visit, own_site):
    for column in (0, 1):
        page = visit(own_site, "coverage.html")
        link = page.locator(".meters tr:has-text('get_task') a").nth(column)
        count = int(link.inner_text())
        link.click()
        expect(page.locator(".tests tr:visible .id")).to_have_count(count)


def test_versions_compare_as_numbers(visit, build, write_corpus, tmp_path):
    bounds = [{"id": "OLD", "max_spec_version": "1.9"}, {"id": "NEW", "min_spec_version": "1.10"}]
    page = visit(build(write_corpus(tmp_path / "a.acts.json", *bounds)), "index.html?version=1.10")
    assert shown_ids(page) == ["NEW"]
    page.select_option("[name=version]", "1.9")
    assert shown_ids(page) == ["OLD"]


@pytest.mark.slow
def test_search_finds_what_is_inside_steps(visit, own_site):
    tests = json.loads((own_site / "catalogue.json").read_text())["tests"]
    page = visit(own_site, "coverage.html")
    for query, is_wanted in {
        "-32009": lambda test: "VersionNotSupportedError" in test["errors"],
        "cancel_task": lambda test: "cancel_task" in test["operations"],
        '"code":-32009,': lambda test: "VersionNotSupportedError" in test["errors"],
        "CORE-HIST-503:": lambda test: test["id"] == "CORE-HIST-503",
        '{"jsonrpc":"2.0","id":"req-abc-001","error":{"code":-32009,"message":"No 9.9 here"}}': (
            lambda test: "VersionNotSupportedError" in test["errors"]
        ),
        "2027-01-02 FAIL CORE-HIST-503 (must) got -32001": lambda t: t["id"] == "CORE-HIST-503",
        "3.1.5": lambda test: "3.1.5" in json.dumps(test),
        "FAILED_PRECONDITION": lambda test: (
            "FAILED_PRECONDITION" in str([test["source"], [ERRORS[e] for e in test["errors"]]])
        ),
        "TaskNotFoundError": lambda test: "TaskNotFoundError" in test["errors"],
    }.items():
        search(page, "")
        expect(page.locator(".md-search-result__link")).to_have_count(0)
        search(page, query)
        links = page.locator(".md-search-result__link[href*='#']")
        wanted = {test["id"] for test in tests if is_wanted(test)}
        expect(page.locator(f".md-search-result__link[href$='#{min(wanted)}']")).to_be_attached()
        found = set(links.evaluate_all("links => links.map(link => link.hash.slice(1))"))
        assert found <= wanted, query


@pytest.mark.parametrize(
    ("pasted", "ids"),
    [
        ('"code":-32001,', "AB"),
        ("(CORE-B-001):", "B"),
        ("NOT_FOUND.", "AB"),
        ("§3.1.1", "A"),
        ("3.1.10", "B"),
        ('{"jsonrpc":"2.0","id":7,"error":{"code":-32001,"message":"Gone away"}}', "AB"),
        ('{"error":{"code":-32001,"message":"See"}}', "AB"),
        ("Task core-c-001 is gone: -32001", "AB"),
        ("failed: core-c-001", "C"),
        ("12:01:07 FAILED test_acts[CORE-C-001-grpc] got -32001 after 3 ms", "C"),
        ('{"error":{"code":404,"details":[{"reason":"TASK_NOT_FOUND","domain":"q.z"}]}}', "AB"),
    ],
)
def test_the_text_filter_takes_pasted_text(visit, small_site, small_corpus, acts, pasted, ids):
    page = visit(small_site, f"index.html?{urlencode({'text': pasted})}")
    listed = acts("list", small_corpus, "--text", pasted).stdout.splitlines()
    assert shown_ids(page) == [line.split()[0] for line in listed] == [f"CORE-{i}-001" for i in ids]


def test_an_address_works_in_any_case_and_an_unknown_id_says_so(visit, small_site):
    page = visit(small_site, "index.html?Level=MUST&binding=json-rpc&tag=SMOKE.")
    assert shown_ids(page) == ["CORE-A-001"]
    for address in (
        "index.html#core-b-001.",
        "suites/tasks.html#Core-B-001",
        "index.html#CORE-B-001)",
    ):
        visit(small_site, address).wait_for_url("**/suites/tasks.html#CORE-B-001")
    page = visit(small_site, "suites/tasks.html#CORE-GONE-001")
    expect(page.get_by_role("alert")).to_contain_text("no test CORE-GONE-001")


def test_a_fold_that_opens_without_a_click_has_a_tab_and_tabs_follow(visit, small_site):
    page = visit(small_site, "suites/tasks.html")
    page.evaluate("document.querySelectorAll('.wire').forEach(fold => fold.open = true)")
    chosen = page.locator("[aria-pressed=true]")
    expect(chosen).to_have_text(["JSON-RPC"] * 3)
    page.get_by_role("button", name="REST").last.click()
    expect(chosen).to_have_text(["REST"] * 3)
    expect(page.locator(".message:visible")).to_contain_text(["/tasks/"] * 3)
    page.reload()
    expect(chosen).to_have_text(["REST"] * 3)


def test_backticks_become_code(visit, small_site):
    for address in ("index.html", "suites/tasks.html"):
        page = visit(small_site, address)
        assert "`" not in page.locator(".acts").inner_text()
        assert "pageSize" in page.locator(".acts code").all_inner_texts()


def test_the_page_for_a_dead_link_leads_back_to_the_test(visit, small_site):
    page = visit(small_site, "index.html")
    dead = page.url.replace("index.html", "suites/renamed.html")
    page.route(dead, lambda route: route.fulfill(path=small_site / "404.html"))
    page.goto(f"{dead}#CORE-B-001")
    page.get_by_role("link").click()
    page.wait_for_url("**/suites/tasks.html#CORE-B-001")


@pytest.mark.slow
def test_the_manual_finds_options_and_copies_only_commands(visit, manual):
    page = visit(manual, "")
    page.locator(".highlight:has-text('$ acts-tool lint tests --fix') button").click()
    assert page.evaluate("navigator.clipboard.readText()") == "acts-tool lint tests --fix"
    for option, address in {"--fix": "/lint/#", "--fail-on": "/diff/#"}.items():
        search(page, option)
        expect(page.locator(f".md-search-result__link[href*='{address}']").first).to_be_attached()


@pytest.mark.slow
def test_a_permalink_leads_to_a_request_to_copy(visit, own_site):
    page = visit(own_site, "index.html#CORE-HIST-503")
    page.wait_for_url("**/suites/history.html#CORE-HIST-503")
    expect(page.locator("#CORE-HIST-503")).to_be_in_viewport()
    test = page.locator(".test:has(#CORE-HIST-503)")
    test.get_by_text("On the wire").first.click()
    test.get_by_role("button", name="REST").click()
    expect(test.locator(".message:visible")).to_contain_text("POST /message:send")
    test.get_by_role("button", name="Copy").click()
    expect(test.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith('curl -sS -X POST "$A2A_URL"/message:send ')


@pytest.mark.slow
def test_a_phone_has_room_for_everything_and_for_a_finger(visit, own_site):
    for address in ("index.html", "coverage.html", "suites/streaming.html"):
        page = visit(own_site, address)
        page.set_viewport_size({"width": 320, "height": 740})
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        spills = "panels => panels.filter(panel => panel.scrollWidth > panel.clientWidth).length"
        assert page.locator(".panel").evaluate_all(spills) == 0
        targets = page.locator(".acts :is(button, select, summary, td > a, .badges > a, a.cell)")
        sizes = targets.evaluate_all("all => all.flatMap(e => [e.offsetWidth, e.offsetHeight])")
        assert min(filter(None, sizes)) >= 44


@pytest.mark.slow
def test_on_a_phone_a_search_result_on_the_same_page_is_scrolled_to(visit, own_site):
    page = visit(own_site, "suites/history.html")
    page.set_viewport_size(PHONE)
    wanted = page.locator(".test h2").last.get_attribute("id")
    page.evaluate("scrollTo(0, 300)")
    page.locator(".md-header__button[for=__search]").click()
    search(page, wanted)
    expect(page.locator("body[data-md-scrolllock]")).to_be_attached()
    page.locator(f".md-search-result__link[href$='#{wanted}']").click()
    page.wait_for_timeout(600)  # the theme would scroll back within this time
    expect(page.locator(f"#{wanted}")).to_be_in_viewport()


def test_on_a_phone_a_shared_filter_and_the_uncited_sections_are_in_sight(visit, small_site):
    visit(small_site, "coverage.html").set_viewport_size(PHONE)
    page = visit(small_site, "index.html?tag=smoke")
    expect(page.locator(".tally")).to_be_in_viewport()
    expect(page.locator(".tally")).to_contain_text("1 of 3 tests Tag: smoke")
    link = visit(small_site, "coverage.html").get_by_role("link", name="uncited sections")
    expect(link).to_be_in_viewport()
    link.click()
    expect(page.locator("#gaps")).to_be_in_viewport()


def test_spaces_and_paragraphs_are_kept(visit, build, write_corpus, tmp_path):
    step = {"id": "s", "operation": "get_task", "params": {"id": "a   b"}}
    test = {"description": "One.\nTwo.\n\nThree.", "steps": [step]}
    page = visit(build(write_corpus(tmp_path / "a.acts.json", test)), "suites/tasks.html")
    assert page.locator(".test > .prose").all_inner_texts() == ["One.\nTwo.", "Three."]
    assert '"a   b"' in page.locator(".given").inner_text()


@pytest.fixture(scope="module")
def results_site(build, write_corpus, tmp_path_factory):
    """Ten runs. SEND passes in all, GET fails in the last, and REST is for one binding."""
    folder, tag = tmp_path_factory.mktemp("results"), ["req:get.unknown-task-not-found"]
    tests = {"id": "T-SEND-001"}, {"id": "T-GET-001", "tags": tag}
    rest = {"id": "T-REST-001", "level": "may", "transport": ["rest"]}
    options = [write_corpus(folder / "a.acts.json", *tests, rest)]
    failure = {"message": "wrong error", "expected": "TaskNotFoundError", "actual": {"code": 7}}
    for number in range(10):
        get = result("GET", "fail", failure=failure) if number == 9 else result("GET")
        more = [] if number else [result("REST")]
        data = report(result("SEND"), get, *more, transport="grpc" if number else "rest")
        (folder / f"{number}.json").write_text(json.dumps(data))
        options += ["--report", folder / f"{number}.json"]
    return build(*options)


def test_results_work_offline_on_a_phone(browser, results_site):
    with browser.new_context(viewport=PHONE, offline=True, has_touch=True) as context:
        page = context.new_page()
        page.goto((results_site / "results.html").as_uri())
        ids = page.locator(".results tr:visible .id")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        expect(ids).to_have_count(3)
        expect(page.locator(".results thead th").last).to_contain_text("10. sdk 2.0 gRPCA2A 1.0")
        page.select_option("[name=runs]", "differ")
        page.reload()
        assert page.url.endswith("?runs=differ")
        expect(ids).to_have_text(["T-GET-001"])

        cell = page.locator("td.fail a")
        cell.scroll_into_view_if_needed()
        expect(ids).to_be_in_viewport()  # the first column stays while the others scroll
        cell.tap()
        shown = page.locator(".outcome:has(:target)")
        expect(shown).to_be_in_viewport()
        expect(shown.locator("dd")).to_have_text(["TaskNotFoundError", '{ "code": 7 }'])
        shown.get_by_role("link").tap()
        expect(page.locator("#run-10")).to_be_in_viewport()


def test_results_can_be_read_by_requirement(visit, results_site):
    page = visit(results_site, "results.html?runs=differ")
    page.get_by_role("link", name="By requirement", exact=True).click()
    page.wait_for_url("**/results-by-requirement.html?runs=differ")
    row = page.locator("tr:has-text('get.unknown-task-not-found')")
    expect(row.locator("td")).to_have_class(["pass"] * 9 + ["fail"])
    row.locator("td.fail a").click()
    page.wait_for_url("**/results.html?requirement=get.unknown-task-not-found")
    expect(page.locator(".results tr:visible .id", has_text="T-GET-001")).to_be_visible()


def test_hostile_text_stays_text(visit, build, hostile_corpus):
    options = ["--proof", hostile_corpus / "proof.json", "--report", hostile_corpus / "report.json"]
    site = build(hostile_corpus, *options)
    pages = [path.relative_to(site) for path in site.rglob("*.html") if path.stem != "404"]
    assert len(pages) == 7
    for address in pages:
        page = visit(site, address)
        search(page, "owned")
        assert "<script>window.owned=1</script>" in page.locator(".acts").text_content()
        assert page.evaluate("window.owned") is None
        assert page.locator("img, .acts script, .acts strong:text('bold')").count() == 0


@pytest.mark.slow
def test_ten_runs_of_many_tests_work_on_a_phone(browser, build, write_corpus, tmp_path):
    names = [[f"S{suite}N{number}" for number in range(50)] for suite in range(35)]
    for suite, own in enumerate(names):
        tests = ({"id": f"T-{name}-001", "level": "may"} for name in own)
        write_corpus(tmp_path / f"corpus/{suite}.acts.json", *tests, suite={"id": f"s{suite}"})
    options = []
    for run in range(10):
        results = (
            result(name, "fail" if name == f"S{run * 3}N7" else "pass")
            for own in names
            for name in own
        )
        (tmp_path / f"{run}.json").write_text(json.dumps(report(*results)))
        options += ["--report", tmp_path / f"{run}.json"]
    site = build(tmp_path / "corpus", *options)
    with browser.new_context(viewport=PHONE, offline=True) as context:
        page = context.new_page()
        page.goto((site / "results.html").as_uri() + "?runs=differ")
        expect(page.locator("output")).to_have_text("10 of 1750 tests")
        page.locator("td.fail a").last.click()
        expect(page.locator(".outcome.fail:has(:target)")).to_be_in_viewport()
