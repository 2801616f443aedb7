"""The paper's pipeline, and the published methods that it compares with."""
