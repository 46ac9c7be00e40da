# One hopeless white stone must not void Black's whole side, whatever the rule of capture. Model-labelled.
kalpa-variant one_eyed board=9
kalpa-setup black E1 E2 E3 E4 E5 E6 E7 E8 E9 C3 C7 B5 white F1 F2 F3 F4 F5 F6 F7 F8 F9 H3 H7 A1
play b pass
play w pass
10 final_score
#? [B\+9]
kalpa-variant rosette
kalpa-setup black H15 I15 G14 H13 I13 G12 H11 I11 G10 H9 I9 G8 H7 I7 G6 H5 I5 G4 H3 I3 G2 H1 I1 D9 E9 D7 E7 F10 F8 F6 white J14 K14 L13 J12 K12 L11 J10 K10 L9 J8 K8 L7 J6 K6 L5 J4 K4 L3 J2 K2 A9
play b pass
play w pass
20 final_score
#? [B\+16]
