//! What only a test inside the crate can cause: crashes, and a second tenant.
