"""Run tests against an agent, at A2A 1.0. What touches the network needs acts-tool[run]."""
