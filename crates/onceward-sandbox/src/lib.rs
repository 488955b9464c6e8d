//! The permits matcher, the sinks that obey it, and confinement by the operating system.
