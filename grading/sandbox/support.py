"""Which protections this machine offers."""

from dataclasses import dataclass

from grading.sandbox import landlock, seccomp


@dataclass(frozen=True, slots=True)
class Protections:
    landlock: bool
    seccomp: bool

    @property
    def complete(self) -> bool:
        return self.landlock and self.seccomp

    def describe(self) -> str:
        if self.complete:
            return "Grading is confined by Landlock, seccomp and resource limits."
        if self.landlock:
            return "Grading runs without seccomp (is libseccomp installed?), so it could reach the network."
        if self.seccomp:
            return "Grading runs without Landlock (Linux 5.13 or later), so it could read the server's files."
        return (
            "Grading runs with resource limits alone, so it could reach the network and the server's files."
        )


def protections() -> Protections:
    return Protections(landlock=landlock.abi_version() > 0, seccomp=seccomp.is_available())
