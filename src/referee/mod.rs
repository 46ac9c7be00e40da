//! Games and scripts between GTP engines.
