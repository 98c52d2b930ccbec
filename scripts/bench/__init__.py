"""The benchmark's parts. A group is a function from a Workspace to the Figures that it yields."""
