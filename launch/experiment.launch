<launch>
  <arg name="study" default="demo" doc="A shipped study's name, or the path of a study file"/>
  <arg name="condition" default="" doc="Not needed if there is only one, or the participant is enrolled"/>
  <arg name="participant" default="" doc="A pseudonym. An unfinished participant goes on. Default: a new guest"/>
  <arg name="out" default="" doc="The study's folder. Default: ~/coplay-data/STUDY"/>
  <arg name="robot" default="sim" doc="sim, ur3, or external for a driver that is already running"/>
  <arg name="robot_ip" default="" doc="The address of the arm, with robot:=ur3"/>
  <arg name="kinematics_config" default="" doc="The arm's calibration file"/>
  <arg name="partner" default="keyboard" doc="keyboard, simulated, or external for another publisher of /human_action_topic"/>
  <arg name="partners" default="" doc="A file from coplay fit-partners, with partner:=simulated"/>
  <arg name="bag" default="true" doc="Whether to record a bag beside the session's store"/>
  <arg name="rviz" default="false" doc="Whether to show the arm in RViz"/>

  <!-- This checks the study, the arguments and the graph. If it refuses, no node starts. -->
  <param name="coplay" type="yaml" command='$(find coplay_ros)/scripts/nodes/session_parameters
      "study=$(arg study)" "condition=$(arg condition)" "participant=$(arg participant)"
      "out=$(arg out)" "robot=$(arg robot)" "robot_ip=$(arg robot_ip)" "partner=$(arg partner)"
      "kinematics_config=$(arg kinematics_config)" "partners=$(arg partners)" "bag=$(arg bag)"'/>

  <node name="score_visualization" pkg="coplay_ros" type="score_visualization" respawn="true" respawn_delay="1"/>
  <node name="rl_control" pkg="coplay_ros" type="rl_control" required="true" output="screen"/>
  <node name="recorder" pkg="coplay_ros" type="recorder" respawn="true" respawn_delay="1" if="$(arg bag)">
    <env name="LD_PRELOAD" value="libcoplay_ros_loopback.so"/>
  </node>

  <node name="teleop_keyboard" pkg="coplay_ros" type="teleop_keyboard" respawn="true" respawn_delay="1"
        if="$(eval partner == 'keyboard')">
    <param name="terminal" value="false"/>
  </node>
  <node name="simulated_partner" pkg="coplay_ros" type="simulated_partner" respawn="true" respawn_delay="1"
        if="$(eval partner == 'simulated')"/>

  <node name="physics" pkg="coplay_ros" type="physics" respawn="true" respawn_delay="1"
        launch-prefix="$(find coplay_ros)/scripts/only_with physics"/>
  <include file="$(find coplay_ros)/launch/arm.launch">
    <arg name="robot" value="$(arg robot)"/>
    <arg name="robot_ip" value="$(arg robot_ip)"/>
    <arg name="kinematics_config" value="$(arg kinematics_config)"/>
    <arg name="rviz" value="$(arg rviz)"/>
    <arg name="prefix" value="$(find coplay_ros)/scripts/only_with arm"/>
  </include>
</launch>
