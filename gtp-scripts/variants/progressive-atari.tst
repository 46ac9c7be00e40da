# Progressive Atari Go: a stone that puts an enemy chain in atari ends the series.

# White's atari ends turn 2. Turn 3 still has three stones, and an atari that already stands does
# not stop it.
kalpa-variant progressive_atari board=square:5
play b A1
play w A2
play b E5
play b E4
1 kalpa-to_move
#? [black]

# A capture is not an atari.
kalpa-variant progressive_atari board=square:5
play b A1
play w A2
play b E5
play b E4
play b E3
play w B1
2 kalpa-captured
#? [A1]
3 kalpa-to_move
#? [white]

# Self-atari does not stop the series.
kalpa-variant progressive_atari board=square:5
play b B1
play w A1
4 kalpa-to_move
#? [white]

# With atari_stop=either it does.
kalpa-variant progressive_atari board=square:5 atari_stop=either
play b B1
play w A1
5 kalpa-to_move
#? [black]
