// /workspace_markers: draws the study's workspace and goal for RViz.
#include <visualization_msgs/MarkerArray.h>

#include "motion/settings.hpp"
#include "nodes/node.hpp"

namespace coplay {
namespace {

using visualization_msgs::Marker;

/// A thin shape on the table, where the pointer's dot falls, or in the flange's plane.
Marker plate(const char* name, int shape, const std::array<double, 3>& centre_m,
             const Planar& size_m, const std::array<float, 4>& colour) {
  Marker marker;
  marker.header.frame_id = "base_link";
  marker.ns = name;
  marker.type = shape;
  marker.pose.position.x = centre_m[0];
  marker.pose.position.y = centre_m[1];
  marker.pose.position.z = centre_m[2];
  marker.pose.orientation.w = 1;
  marker.scale.x = size_m[0];
  marker.scale.y = size_m[1];
  marker.scale.z = 0.001;
  marker.color.r = colour[0];
  marker.color.g = colour[1];
  marker.color.b = colour[2];
  marker.color.a = colour[3];
  return marker;
}

void show_markers() {
  const ArmSettings arm(parameter);
  const Planar size_m{arm.rules.max_m[0] - arm.rules.min_m[0],
                      arm.rules.max_m[1] - arm.rules.min_m[1]};
  const auto [x_m, y_m] = arm.rules.centre_m();
  const double goal_m = 2 * parameter("arm/goal_radius_m");
  visualization_msgs::MarkerArray message;
  message.markers = {
      plate("table", Marker::CUBE, {x_m, y_m, 0}, size_m, {0.85, 0.87, 0.9, 1}),
      plate("workspace", Marker::CUBE, {x_m, y_m, arm.height_m}, size_m, {0.3, 0.6, 1, 0.3}),
      plate("goal", Marker::CYLINDER, {parameter("arm/goal_x_m"), parameter("arm/goal_y_m"), 0.001},
            {goal_m, goal_m}, {0.1, 0.75, 0.35, 1}),
  };
  ros::NodeHandle node;
  const auto publisher = node.advertise<decltype(message)>("workspace_markers", 1, true);
  publisher.publish(message);
  while (keep_running()) ros::WallDuration(0.1).sleep();
}

}  // namespace
}  // namespace coplay

int main(int argc, char** argv) {
  return coplay::run_node(argc, argv, "/workspace_markers", coplay::show_markers);
}
