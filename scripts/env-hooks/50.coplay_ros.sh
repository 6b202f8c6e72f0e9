# ROS 1 has no authentication, so whoever reaches the graph can move the arm. Keep the graph on
# this machine unless the user has set it up for several.
if [ -z "${ROS_IP:-}${ROS_HOSTNAME:-}" ]; then
  case "${ROS_MASTER_URI:-http://localhost:11311}" in
    http://localhost | http://localhost[:/]* | http://127.0.0.1 | http://127.0.0.1[:/]*)
      export ROS_IP=127.0.0.1
      ;;
  esac
fi
