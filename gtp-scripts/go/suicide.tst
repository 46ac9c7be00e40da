# Suicide under the named rule sets. Black B1 would leave two stones without a liberty.
#
#    2 O O . . .
#    1 X . O . .
#      A B C D E
kalpa-variant chinese board=square:5
play b A1
play w A2
play b E5
play w B2
play b E4
play w C1
1 is_legal b B1
#? [0]
2 play b B1
#? [?illegal move]

# New Zealand rules allow it, and both stones are removed.
kalpa-variant new_zealand board=square:5
kalpa-setup black A1 white A2 B2 C1
play b B1
3 list_stones black
#? []
4 captures white
#? [2]

# Undo brings back the one that was there.
undo
5 list_stones black
#? [A1]

# Tromp-Taylor rules allow it too; the CGOS server, often taken to use them, does not.
kalpa-variant tromp_taylor board=square:5
kalpa-setup black A1 white A2 B2 C1
6 is_legal b B1
#? [1]
kalpa-variant cgos board=square:5
kalpa-setup black A1 white A2 B2 C1
7 is_legal b B1
#? [0]

# The suicide of one stone would change nothing, and no rules allow it.
kalpa-variant new_zealand board=square:5
kalpa-setup white A2 B1
8 is_legal b A1
#? [0]
