<?xml version="1.0"?>
<!-- A nominal UR3 drawn in cylinders, with a pointer's beam. For display only. -->
<robot name="ur3">
  <material name="steel"><color rgba="0.78 0.79 0.81 1"/></material>
  <material name="blue"><color rgba="0.45 0.65 0.82 1"/></material>
  <material name="laser"><color rgba="1 0.1 0.1 1"/></material>

  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.006" rpy="0 0 0"/>
      <geometry><cylinder radius="0.064" length="0.012"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <geometry><cylinder radius="0.046" length="0.08"/></geometry><material name="steel"/>
    </visual>
  </link>

  <joint name="shoulder_pan_joint" type="continuous">
    <parent link="base_link"/><child link="shoulder_link"/>
    <origin xyz="0 0 0.1519" rpy="0 0 3.141592654"/><axis xyz="0 0 1"/>
  </joint>
  <link name="shoulder_link">
    <visual>
      <origin xyz="0 0 -0.007" rpy="0 0 0"/>
      <geometry><cylinder radius="0.046" length="0.11"/></geometry><material name="blue"/>
    </visual>
    <visual>
      <origin xyz="0 -0.03 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.045" length="0.06"/></geometry><material name="steel"/>
    </visual>
  </link>

  <joint name="shoulder_lift_joint" type="continuous">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.570796327 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="upper_arm_link">
    <visual>
      <origin xyz="0 0 0.115" rpy="0 0 0"/>
      <geometry><cylinder radius="0.046" length="0.11"/></geometry><material name="blue"/>
    </visual>
    <visual>
      <origin xyz="-0.1218 0 0.12" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.033" length="0.24365"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="-0.24365 0 0.115" rpy="0 0 0"/>
      <geometry><cylinder radius="0.038" length="0.1"/></geometry><material name="blue"/>
    </visual>
  </link>

  <joint name="elbow_joint" type="continuous">
    <parent link="upper_arm_link"/><child link="forearm_link"/>
    <origin xyz="-0.24365 0 0" rpy="0 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="forearm_link">
    <visual>
      <origin xyz="0 0 0.028" rpy="0 0 0"/>
      <geometry><cylinder radius="0.038" length="0.075"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="-0.1066 0 0.027" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.027" length="0.21325"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="-0.21325 0 0.028" rpy="0 0 0"/>
      <geometry><cylinder radius="0.032" length="0.085"/></geometry><material name="blue"/>
    </visual>
  </link>

  <joint name="wrist_1_joint" type="continuous">
    <parent link="forearm_link"/><child link="wrist_1_link"/>
    <origin xyz="-0.21325 0 0.11235" rpy="0 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="wrist_1_link">
    <visual>
      <origin xyz="0 0 -0.022" rpy="0 0 0"/>
      <geometry><cylinder radius="0.031" length="0.045"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.032" length="0.085"/></geometry><material name="blue"/>
    </visual>
  </link>

  <joint name="wrist_2_joint" type="continuous">
    <parent link="wrist_1_link"/><child link="wrist_2_link"/>
    <origin xyz="0 -0.08535 0" rpy="1.570796327 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="wrist_2_link">
    <visual>
      <origin xyz="0 0 -0.022" rpy="0 0 0"/>
      <geometry><cylinder radius="0.031" length="0.045"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.032" length="0.085"/></geometry><material name="blue"/>
    </visual>
  </link>

  <joint name="wrist_3_joint" type="continuous">
    <parent link="wrist_2_link"/><child link="wrist_3_link"/>
    <origin xyz="0 0.0819 0" rpy="1.570796327 3.141592654 3.141592654"/><axis xyz="0 0 1"/>
  </joint>
  <link name="wrist_3_link">
    <visual>
      <origin xyz="0 0 -0.02" rpy="0 0 0"/>
      <geometry><cylinder radius="0.031" length="0.04"/></geometry><material name="steel"/>
    </visual>
  </link>

  <joint name="flange_joint" type="fixed">
    <parent link="wrist_3_link"/><child link="tool0"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>
  <link name="tool0">
    <visual>
      <origin xyz="0 0 0.0865" rpy="0 0 0"/>
      <geometry><cylinder radius="0.001" length="0.173"/></geometry><material name="laser"/>
    </visual>
  </link>
</robot>
