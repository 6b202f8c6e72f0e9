<launch>
  <!-- The arm's half of the graph. /coplay/arm/* and /coplay/heartbeats must be set already. -->
  <arg name="robot" default="sim" doc="sim, ur3, or external for a driver that is already running"/>
  <arg name="robot_ip" default="" doc="The UR3's address, for robot:=ur3"/>
  <arg name="kinematics_config" default="" doc="The arm's ur_calibration file"/>
  <arg name="rviz" default="false" doc="Show the arm, the workspace and the goal"/>
  <arg name="prefix" default="" doc="A launch-prefix for each of this package's nodes"/>

  <arg name="nominal" value="$(find coplay_ros)/config/ur3_kinematics.yaml"/>
  <arg name="kinematics" value="$(eval kinematics_config or nominal)"/>
  <rosparam ns="motion" file="$(arg kinematics)"/>
  <rosparam ns="motion/safety" file="$(find coplay_ros)/config/safety.yaml"/>

  <node pkg="coplay_ros" type="robot_movement_generation" name="robot_movement_generation"
        respawn="true" respawn_delay="0.5" launch-prefix="$(arg prefix)"/>
  <node pkg="coplay_ros" type="watchdog" name="watchdog"
        respawn="true" respawn_delay="0.5" launch-prefix="$(arg prefix)"/>
  <node if="$(eval robot == 'sim')" pkg="coplay_ros" type="simulated_arm" name="ur_hardware_interface"
        respawn="true" respawn_delay="0.5" launch-prefix="$(arg prefix)"/>

  <group if="$(eval robot == 'ur3')">
    <include file="$(find ur_robot_driver)/launch/ur3_bringup.launch">
      <arg name="robot_ip" value="$(arg robot_ip)"/>
      <arg name="kinematics_config" value="$(arg kinematics)"/>
      <arg name="controllers"
           value="joint_state_controller speed_scaling_state_controller joint_group_vel_controller"/>
      <arg name="stopped_controllers" value="scaled_pos_joint_traj_controller"/>
    </include>
  </group>

  <include if="$(arg rviz)" file="$(find coplay_ros)/launch/rviz.launch">
    <arg name="prefix" value="$(arg prefix)"/>
  </include>
</launch>
