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
  #catkin_lint: ignore_once undefined_target
  install(TARGETS _motion LIBRARY DESTINATION coplay)
  return()
endif()

find_package(catkin REQUIRED COMPONENTS
  geometry_msgs message_generation roscpp sensor_msgs std_msgs std_srvs visualization_msgs)
find_package(Eigen3 REQUIRED)
find_package(orocos_kdl REQUIRED)
find_package(Threads REQUIRED)

add_message_files(FILES
  KeyEvent.msg
  MotionPulse.msg
  MotionStatus.msg
  Score.msg
  Screen.msg
  SessionStatus.msg
  State.msg
  WatchdogStatus.msg)
add_service_files(FILES Reset.srv Text.srv)
generate_messages(DEPENDENCIES geometry_msgs std_msgs)
catkin_package(CATKIN_DEPENDS
  geometry_msgs message_runtime roscpp sensor_msgs std_msgs std_srvs visualization_msgs)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
include_directories(src)
include_directories(SYSTEM ${catkin_INCLUDE_DIRS} ${EIGEN3_INCLUDE_DIR} ${orocos_kdl_INCLUDE_DIRS})

add_library(${PROJECT_NAME}_motion STATIC
  src/motion/arm_controller.cpp
  src/motion/control_law.cpp
  src/motion/kinematics.cpp
  src/motion/settings.cpp)
target_link_libraries(${PROJECT_NAME}_motion ${orocos_kdl_LIBRARIES})

add_library(${PROJECT_NAME}_node STATIC src/nodes/lifelines.cpp src/nodes/node.cpp)
target_link_libraries(${PROJECT_NAME}_node ${PROJECT_NAME}_motion ${catkin_LIBRARIES} Threads::Threads)

# Targets carry the package's name, so as not to clash with others in a lab's workspace.
function(add_node name)
  add_executable(${PROJECT_NAME}_${name} ${ARGN} src/nodes/loopback.cpp)
  set_target_properties(${PROJECT_NAME}_${name} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD ON)
  add_dependencies(${PROJECT_NAME}_${name} ${${PROJECT_NAME}_EXPORTED_TARGETS})
  target_link_libraries(${PROJECT_NAME}_${name} ${PROJECT_NAME}_node)
  install(TARGETS ${PROJECT_NAME}_${name} RUNTIME DESTINATION ${CATKIN_PACKAGE_BIN_DESTINATION})
endfunction()

add_node(robot_movement_generation
  src/nodes/driver_link.cpp src/nodes/motion_node.cpp src/nodes/peers.cpp)
add_node(simulated_arm src/nodes/simulated_arm_node.cpp)
add_node(watchdog src/nodes/watchdog_node.cpp)
add_node(workspace_markers src/nodes/markers_node.cpp)

add_library(${PROJECT_NAME}_loopback SHARED src/nodes/loopback.cpp)
install(TARGETS ${PROJECT_NAME}_loopback LIBRARY DESTINATION ${CATKIN_PACKAGE_LIB_DESTINATION})
catkin_add_env_hooks(50.${PROJECT_NAME} SHELLS sh DIRECTORY ${PROJECT_SOURCE_DIR}/scripts/env-hooks)

# Most of the build is reading ROS's and Eigen's headers, which a unity build does once a target.
set_target_properties(${PROJECT_NAME}_motion ${PROJECT_NAME}_node PROPERTIES UNITY_BUILD ON)

if(CATKIN_ENABLE_TESTING)
  #catkin_lint: ignore uninstalled_target
  add_executable(${PROJECT_NAME}_motion_probe tests/motion/probe.cpp)
  set_target_properties(${PROJECT_NAME}_motion_probe PROPERTIES OUTPUT_NAME motion_probe)
  target_link_libraries(${PROJECT_NAME}_motion_probe ${PROJECT_NAME}_motion)
endif()

# Debian 13's catkin hides the Python that was asked for behind the system's, which lacks coplay.
if(DEFINED CACHE{PYTHON_EXECUTABLE})
  set(PYTHON_EXECUTABLE "$CACHE{PYTHON_EXECUTABLE}")
endif()

# scripts/start, env, setup and test belong to a clone, and are not installed.
#catkin_lint: ignore uninstalled_script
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
install(PROGRAMS scripts/only_with DESTINATION ${CATKIN_PACKAGE_BIN_DESTINATION})
