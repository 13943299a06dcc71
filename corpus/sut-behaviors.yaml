acts_version: "1.0"

behaviors:
  - prefix: tck-complete-task
    description: Completes at once, with some text.
    response_type: task
    terminal_state: TASK_STATE_COMPLETED

  - prefix: tck-task-failure
    description: Fails, with a status message.
    response_type: task
    terminal_state: TASK_STATE_FAILED

  - prefix: tck-reject-task
    description: Declines the task.
    response_type: task
    terminal_state: TASK_STATE_REJECTED

  - prefix: tck-input-required
    description: Stops to ask for input, with a status message.
    response_type: task

  - prefix: tck-auth-required
    description: Stops to ask for authorization, and says what for in a status message.
    response_type: task

  - prefix: tck-message-response
    description: Answers with a message and creates no task.
    response_type: message

  - prefix: tck-artifact-text
    description: Completes with an artifact that holds text.
    response_type: task
    terminal_state: TASK_STATE_COMPLETED

  - prefix: tck-artifact-data
    description: Completes with an artifact that holds JSON data.
    response_type: task
    terminal_state: TASK_STATE_COMPLETED

  - prefix: tck-artifact-file
    description: Completes with an artifact that holds the bytes of a file.
    response_type: task
    terminal_state: TASK_STATE_COMPLETED

  - prefix: tck-artifact-file-url
    description: Completes with an artifact that links to a file.
    response_type: task
    terminal_state: TASK_STATE_COMPLETED

  - prefix: tck-long-running
    description: Works for a second or more, then completes.
    response_type: task
    terminal_state: TASK_STATE_COMPLETED

  - prefix: tck-cancel
    description: Works until it is canceled.
    response_type: task
    terminal_state: TASK_STATE_CANCELED

  - prefix: tck-multi-turn
    description: "Asks for input on every turn, and completes on the text \"done\"."
    response_type: task
    terminal_state: TASK_STATE_COMPLETED

  - prefix: tck-stream-basic
    description: Streams a working status, one artifact and a completed status.
    response_type: task
    terminal_state: TASK_STATE_COMPLETED
    streaming: true

  - prefix: tck-stream-chunked
    description: Streams one artifact in several chunks, then completes.
    response_type: task
    terminal_state: TASK_STATE_COMPLETED
    streaming: true

  - prefix: tck-hold-working
    description: Works in silence for the milliseconds that follow the prefix, then completes.
    response_type: task
    terminal_state: TASK_STATE_COMPLETED
