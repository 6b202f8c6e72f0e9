"""Sessions without ROS: in-process worlds, simulated partners and cohorts."""
