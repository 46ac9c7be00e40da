# The statuses of a finished game say so when it is not finished. Four white stones are in atari, on an open board.
#    4 . X X . .
#    3 X O O X .
#    2 X O O X .
#    1 . X . . .
#      A B C D E
kalpa-variant japanese board=9
kalpa-setup black B4 C4 A3 D3 A2 D2 B1 white B3 C3 B2 C2 F2 F4 G7 D6
10 kalpa-wagc B2
#? [dead.*|unknown\s.*not finished.*]
20 kalpa-life B2
#? [dead.*|unknown\s.*not finished.*]
