# A cube's layers lie side by side. On cube:3 they are columns A to C, D to F and G to J.
kalpa-variant go board=cube:3
10 kalpa-neighbours E2
#? [((B2|H2|D2|F2|E1|E3) ?){6}]
20 kalpa-neighbours C1
#? [((B1|C2|F1) ?){3}]

# A corner has three liberties, one of them in the next layer.
play w A1
play b A2
play b B1
30 list_stones white
#? [A1]
play b D1
40 list_stones white
#? []
