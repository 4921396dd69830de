//! The HTTP API and the console, over an `Engine`.
