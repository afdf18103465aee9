"""A base for rows that are history: they are added, and never changed or removed."""

from typing import Any, NoReturn, Self, TypeVar

from django.db import models

_Row = TypeVar("_Row", bound=models.Model)


class ImmutableError(TypeError):
    def __init__(self, model: type[models.Model]) -> None:
        super().__init__(f"{model.__name__} rows never change. Add a new one instead.")


class ImmutableQuerySet(models.QuerySet[_Row]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise ImmutableError(self.model)

    def delete(self) -> NoReturn:
        raise ImmutableError(self.model)


class ImmutableModel(models.Model):
    created_at = models.DateTimeField(auto_now_add=True)

    objects: models.Manager[Self] = ImmutableQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise ImmutableError(type(self))
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ImmutableError(type(self))
