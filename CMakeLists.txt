cmake_minimum_required(VERSION 3.16)
project(coplay_ros)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# Without fused multiply-adds, a seeded simulation gives the same bits on every processor.
add_compile_options(-Wall -Wextra -ffp-contract=off)

# pip builds only the control law, which needs nothing but a compiler.
if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(nanobind CONFIG REQUIRED)
  nanobind_add_module(_motion NOMINSIZE LTO src/motion/control_law.cpp src/motion/python_module.cpp)
  target_include_directories(_motion PRIVATE src)
  install(TARGETS _motion LIBRARY DESTINATION coplay)
  return()
endif()

find_package(catkin REQUIRED COMPONENTS
  geometry_msgs message_generation roscpp sensor_msgs std_msgs std_srvs visualization_msgs)
find_package(Eigen3 REQUIRED)
find_package(orocos_kdl REQUIRED)

add_message_files(FILES
  KeyEvent.msg MotionStatus.msg Score.msg Screen.msg SessionStatus.msg State.msg WatchdogStatus.msg)
add_service_files(FILES Reset.srv Text.srv)
generate_messages(DEPENDENCIES geometry_msgs std_msgs)
catkin_package(CATKIN_DEPENDS
  geometry_msgs message_runtime roscpp sensor_msgs std_msgs std_srvs visualization_msgs)

#NODES
catkin_install_python(
  PROGRAMS
    scripts/nodes/physics
    scripts/nodes/recorder
    scripts/nodes/replay_bag
    scripts/nodes/rl_control
    scripts/nodes/score_visualization
    scripts/nodes/session_parameters
    scripts/nodes/simulated_partner
    scripts/nodes/teleop_keyboard
  DESTINATION ${CATKIN_PACKAGE_BIN_DESTINATION})
install(DIRECTORY config launch urdf DESTINATION ${CATKIN_PACKAGE_SHARE_DESTINATION})
install(PROGRAMS scripts/only_with DESTINATION ${CATKIN_PACKAGE_SHARE_DESTINATION}/scripts)
