// The page in a real browser, against the binary that KALPA names. The parts share one browser, to save its start.

import "./playing.js";
import "./studying.js";
import "./reviews.js";
import "./problems.js";
import "./saving.js";
import "./explaining.js";
import "./starting.js";
import "./finishing.js";
import "./clocks.js";
import "./pointing.js";
