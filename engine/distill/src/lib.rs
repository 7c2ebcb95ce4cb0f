//! A Page or bytes to meaning: main content, Markdown and budgets.
