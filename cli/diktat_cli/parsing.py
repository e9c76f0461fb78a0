"""Click classes that define how environment variables are read and reported."""

import click
from click.core import ParameterSource

from diktat_engine import DiktatError


class CliOption(click.Option):
    """Treat a blank variable as unset, and split that of a repeatable flag at commas."""

    def value_from_envvar(self, ctx: click.Context) -> str | list[str] | None:
        text = (self.resolve_envvar_value(ctx) or "").strip()
        if text and self.multiple:
            return [item.strip() for item in text.split(",") if item.strip()]
        return text or None


class CliCommand(click.Command):
    """Report an invalid environment variable as `DiktatError` instead of a usage error."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.BadParameter as error:
            param = error.param
            if param and ctx.get_parameter_source(param.name) is ParameterSource.ENVIRONMENT:
                raise DiktatError(f"{param.envvar}: {error.message}.") from None
            raise


class CliGroup(CliCommand, click.Group):
    command_class = CliCommand


def get_explicit_flags() -> list[str]:
    """Return the current command's flags whose value does not come from their default."""
    ctx = click.get_current_context()
    source = ctx.get_parameter_source
    return [p.opts[0] for p in ctx.command.params if source(p.name) is not ParameterSource.DEFAULT]
