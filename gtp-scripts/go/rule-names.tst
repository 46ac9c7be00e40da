# What KataGo's kata-get-rules prints for Japanese rules. Dead stones are lifted under it.
boardsize 7
komi 6.5
kalpa-setup black D1 D2 D3 D4 D5 D6 D7 white E1 E2 E3 E4 E5 E6 E7 B4
kata-set-rules {"friendlyPassOk":false,"hasButton":false,"ko":"SIMPLE","scoring":"TERRITORY","suicide":false,"tax":"SEKI","whiteHandicapBonus":"0"}
10 kalpa-rules
#? [japanese board=square:7]
11 final_status_list dead
#? [B4]
12 final_score
#? [B\+1\.5]

# Under territory scoring the field changes nothing, but is remembered.
kata-set-rule friendlyPassOk true
20 kata-get-rules
#? [.*"friendlyPassOk":true.*]
kata-set-rule friendlyPassOk false
21 final_status_list dead
#? [B4]
kata-set-rule scoring AREA
22 final_status_list dead
#? []

# A missing field has KataGo's default, whatever came before.
kgs-rules aga
kata-set-rules {"ko":"POSITIONAL"}
30 kalpa-rules
#? [tromp_taylor board=square:7 komi=6\.5]

# KataGo's territory scoring has no pass stones.
kata-set-rules AGA
kata-set-rule score territory
40 kalpa-rules
#? [aga .*scoring=territory pass_stones=false]

# kgsGtp may add words.
kgs-rules japanese blah
50 kalpa-rules
#? [japanese board=square:7]
kata-set-rules NewZealand
51 kalpa-rules
#? [new_zealand .*]
kata-set-rules ancient territory
52 kalpa-rules
#? [japanese .*tax=all]
