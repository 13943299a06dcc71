"""Everything that talks to an agent: the client, the runner, checks and the reference agent."""
