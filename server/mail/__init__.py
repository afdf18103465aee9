"""Mail waits in the database until a mail server takes it, so no request or job ever waits for one."""
