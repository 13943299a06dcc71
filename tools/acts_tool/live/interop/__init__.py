"""Find whether each agent's client can talk to each other agent's server. Needs acts-tool[run]."""
