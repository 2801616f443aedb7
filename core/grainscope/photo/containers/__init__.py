"""How each format lays out its bytes. These readers stop quietly where a file stops making sense."""
