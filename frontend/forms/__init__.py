"""Forms. They check what was typed; the services that views call check everything else."""
