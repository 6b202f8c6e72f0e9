<launch>
  <!-- Shows joint_states, with the workspace and goal of coplay/arm/*. The model and its frames
       have names of their own, as a real driver brings its own robot_description and /tf.
       All names are relative, so that a replay can run in a namespace. -->
  <arg name="prefix" default="" doc="A launch-prefix for each node"/>

  <param name="arm_model/description" textfile="$(find coplay_ros)/urdf/ur3.urdf"/>
  <group>
    <env name="LD_PRELOAD" value="libcoplay_ros_loopback.so"/>
    <remap from="robot_description" to="arm_model/description"/>
    <remap from="/tf" to="arm_model/tf"/>
    <remap from="/tf_static" to="arm_model/tf_static"/>
    <node pkg="robot_state_publisher" type="robot_state_publisher" name="arm_model"
          launch-prefix="$(arg prefix)"/>
    <node pkg="coplay_ros" type="workspace_markers" name="workspace_markers"
          launch-prefix="$(arg prefix)"/>
    <node pkg="rviz" type="rviz" name="rviz" args="-d '$(find coplay_ros)/config/arm.rviz'"
          launch-prefix="$(arg prefix)"/>
  </group>
</launch>
