# The nominal UR3, in the form of a ur_calibration file. Each entry is a joint's fixed origin in
# metres and radians. A real arm should use its own calibration: pass kinematics_config:=FILE.
kinematics:
  shoulder: {x: 0, y: 0, z: 0.1519, roll: 0, pitch: 0, yaw: 0}
  upper_arm: {x: 0, y: 0, z: 0, roll: 1.5707963267948966, pitch: 0, yaw: 0}
  forearm: {x: -0.24365, y: 0, z: 0, roll: 0, pitch: 0, yaw: 0}
  wrist_1: {x: -0.21325, y: 0, z: 0.11235, roll: 0, pitch: 0, yaw: 0}
  wrist_2: {x: 0, y: -0.08535, z: 0, roll: 1.5707963267948966, pitch: 0, yaw: 0}
  wrist_3: {x: 0, y: 0.0819, z: 0, roll: 1.5707963267948966, pitch: 3.141592653589793, yaw: 3.141592653589793}
  hash: nominal
