# Every tool is a Rust function, so there is no backend to name.
lock_timeout: 1h
