# Forms that any study can name in its protocol. None is a validated instrument.

reach-instructions:
  title: How to play
  validated: false
  text: |
    You and the robot move a red dot together. You steer it away from you and towards you. The robot steers it left and right.

    Bring the dot into the circle, and be slow when you get there: a dot that rushes through does not count. The sooner you arrive, the higher your score. If the time runs out, the game is lost.

    Press I or ↑ to push the dot away from you, and the comma or ↓ to pull it towards you. Press K to let it keep its speed. To slow down, push the other way.

    Each game starts after three short beeps and a long one. Keys pressed before the long beep do nothing. You may press the space bar for a pause after the game, and you may stop taking part at any time.

maze-instructions:
  title: How to play
  validated: false
  text: |
    You and a partner tilt a tray together. You tilt it left and right. Your partner tilts it away from you and towards you.

    Roll the ball past the walls and into the green goal. The sooner it gets there, the higher your score. If the time runs out, the game is lost.

    Hold ← or → to tilt the tray. When you let go, the tray stays as it is, so tilt it back to slow the ball down.

    Each game starts after three short beeps and a long one. Keys pressed before the long beep do nothing. You may press the space bar to pause, and you may stop taking part at any time.

gaming-experience:
  title: About you and games
  validated: false
  items:
    - id: hours
      kind: choice
      text: In a usual week, how long do you play video games?
      choices: [Not at all, Under 1 hour, 1 to 5 hours, 6 to 15 hours, Over 15 hours]
    - id: keyboard
      text: I am at ease steering something with a keyboard.
      low: Strongly disagree
      high: Strongly agree
    - id: timing
      text: Games that need good timing are hard for me.
      low: Strongly disagree
      high: Strongly agree
      reversed: true
    - id: robots
      kind: choice
      text: How often have you worked or played with a robot before today?
      choices: [Never, Once or twice, Now and then, Often]

sense-of-control:
  title: Your part in the games
  validated: false
  items:
    - id: my-keys
      text: My keys made a clear difference to how the games went.
      low: Strongly disagree
      high: Strongly agree
    - id: onlooker
      text: I felt more like an onlooker than a player.
      low: Strongly disagree
      high: Strongly agree
      reversed: true
    - id: foresee
      text: I could tell what would happen when I pressed a key.
      low: Strongly disagree
      high: Strongly agree
    - id: luck
      text: Winning or losing came down to luck.
      low: Strongly disagree
      high: Strongly agree
      reversed: true

fluency:
  title: Playing together
  validated: false
  items:
    - id: in-step
      text: My partner and I moved in step with each other.
      low: Strongly disagree
      high: Strongly agree
    - id: waiting
      text: I often had to wait for my partner.
      low: Strongly disagree
      high: Strongly agree
      reversed: true
    - id: count-on
      text: I could count on my partner to do its share.
      low: Strongly disagree
      high: Strongly agree
    - id: in-the-way
      text: We got in each other's way.
      low: Strongly disagree
      high: Strongly agree
      reversed: true
    - id: comments
      kind: text
      text: Is there anything else you would like to say about the games? Please leave out names.
