# GNU Go's `connect` and `disconnect`. The expected answers are model-labelled.
kalpa-param_search threads 1
kalpa-param_search visits 500
kalpa-variant chinese board=9

# A bamboo joint cannot be cut.
kalpa-setup black D4 D5 F4 F5 white E3 E2 E6 E7
10 disconnect D4 F4
#? [0]
11 connect D4 F4
#? [1 .*]

# A peep from both sides: whoever plays E5 decides it.
kalpa-setup black B5 C5 D5 F5 G5 H5 white E1 E2 E3 E4 E6 E7 E8 E9
20 connect D5 F5
#? [1 E5]
21 disconnect D5 F5
#? [1 E5]

# A wall from side to side.
play w E5
30 connect D5 F5
#? [0]
31 connect B5 D5
#? [1 PASS]
32 connect D5 E5
#? [?vertices must have same color]
