"""The nodes of the live graph. Nothing outside this package imports rospy."""
