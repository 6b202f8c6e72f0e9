"""Study a person and a robot learning a task together."""
