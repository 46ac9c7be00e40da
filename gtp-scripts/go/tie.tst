# Black has 22 points, and White 14 and a komi of 8.
kalpa-variant ing board=6
kalpa-setup black D6 D5 D4 D3 C2 C1 white E6 E5 E4 E3 D2 D1
10 final_score
#? [B\+0\.5]
play b pass
play w pass
11 kalpa-result
#? [black]
kalpa-rule tie white
12 final_score
#? [W\+0\.5]
kalpa-rule tie draw
13 kalpa-result
#? [draw]

# A komi that allows no tie stands as it is.
kalpa-rule tie black
komi 8.5
20 final_score
#? [W\+0\.5]

# Two by two is worth one point to Black.
kalpa-variant ing board=2 suicide=false komi=1
30 kalpa-solve
#? [\+0\.5 .*]
