"""The A2A protocol as data: a generated model, and the facts that only its prose gives."""
