"""The local page of `informe abrir`. It holds no logic of its own, and no other command imports it."""
