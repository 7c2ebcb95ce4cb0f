//! Everything that holds state or does I/O.
