<launch>
  <arg name="bag" doc="A session's bag, whole or cut short"/>
  <arg name="rate" default="1" doc="How many times faster than it happened"/>
  <arg name="rviz" default="false" doc="Whether to show the arm in RViz"/>

  <!-- Everything stays under /replay, so that no driver or running session hears any of it. -->
  <group ns="replay">
    <!-- This repairs and checks the bag. If it refuses, no node starts. -->
    <param name="player" type="yaml" command='$(find coplay_ros)/scripts/nodes/replay_bag --player
        "bag=$(arg bag)" "rate=$(arg rate)" "rviz=$(arg rviz)"'/>
    <param name="coplay/arm" type="yaml" if="$(arg rviz)"
           command='$(find coplay_ros)/scripts/nodes/replay_bag --arm "$(arg bag)"'/>

    <node name="score_visualization" pkg="coplay_ros" type="score_visualization" required="true">
      <remap from="/screen" to="screen"/>
      <remap from="/ee_state" to="ee_state"/>
      <remap from="/key_events" to="key_events"/>
      <remap from="/answer" to="answer"/>
      <remap from="/heartbeat/replay/score_visualization" to="heartbeat"/>
    </node>
    <node name="player" pkg="coplay_ros" type="replay_bag" required="true" output="screen">
      <env name="LD_PRELOAD" value="libcoplay_ros_loopback.so"/>
    </node>
    <include file="$(find coplay_ros)/launch/rviz.launch" if="$(arg rviz)"/>
  </group>
</launch>
