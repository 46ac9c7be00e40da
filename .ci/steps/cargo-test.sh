# The README's test command. It is the longest step, and its name makes it start first.
cargo test --locked
