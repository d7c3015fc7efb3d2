"""Makes Numba generate machine code only for the functions whose address is wanted.

Numba optimises and assembles every helper and array expression alone, then again inside each
caller, along with every library routine that those use. That is half of its time. Here a function
stays as plain LLVM text until its address is asked for.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from llvmlite import binding
from numba.core import codegen, registry
from numba.core.compiler_lock import global_compiler_lock

Routines = Literal["included", "lent", "borrowed"]
"""What becomes of the array routines that scores call.

A sandbox's parent assembles the usual ones to be `lent`. Code whose routines are `borrowed` calls
those where they are, so it compiles sooner, but runs only in the forks of such a parent.
"""

# Functions of numbers are not lent: they are worth inlining, and cheap to inline.
_ARRAY_ROUTINES = ("_of_array", "_of_all", "_of_lines")
_Library: Any = codegen.JITCodeLibrary


@contextmanager
def assembling_once(routines: Routines = "included") -> Iterator[None]:
    """Other threads cannot compile meanwhile. Within another such block, this does nothing."""
    generator: Any = registry.cpu_target.target_context.codegen()
    with global_compiler_lock:
        if "set_env" in vars(generator):
            yield
            return
        set_env, was_collecting = generator.set_env, gc.isenabled()

        def set_env_if_assembled(name: str, environment: Any) -> None:
            if generator._engine.get_global_value_address(name):
                set_env(name, environment)

        generator._library_class = _DeferredLibrary
        generator.routines = routines
        generator.set_env = set_env_if_assembled
        gc.disable()  # Collections would take a tenth of the time, and find little.
        try:
            yield
        finally:
            del generator._library_class, generator.routines, generator.set_env
            if was_collecting:
                gc.enable()


def is_routine(name: str) -> bool:
    """Whether a function of this name is one that can be lent."""
    return name.endswith(_ARRAY_ROUTINES)


def is_lending() -> bool:
    generator = registry.cpu_target.target_context.codegen()
    return bool(vars(generator).get("routines") == "lent")


class _DeferredLibrary(_Library):
    def __init__(self, generator: Any, name: str) -> None:
        super().__init__(generator, name)
        self._routines, self._assembled = generator.routines, False
        self.is_lent = self._routines == "lent" and is_routine(name)

    def finalize(self) -> None:
        # What is lent is kept on disk alone, and so must be whole.
        borrows = self._routines != "included" and not self.is_lent
        for library in dict.fromkeys(self._linking_libraries):
            if not (borrows and getattr(library, "is_lent", False)):
                self._reload_init.update(library._reload_init)
                self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        self._finalized = True
        if self.is_lent:
            self._assemble()

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        if not self._assembled:
            if name not in {function.name for function in self.get_defined_functions()}:
                return 0
            self._assemble()
        return int(super().get_pointer_to_function(name))

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _finalize_final_module(self) -> None:
        """This is also where code from the disk cache is loaded."""
        self._assembled = True
        super()._finalize_final_module()

    def _assemble(self) -> None:
        """As Numba does, less the unrolling, which takes long and gains nothing here."""
        for function in self.get_defined_functions():
            # Numba's pruning of reference counts knows its own functions by name.
            if function.linkage == binding.Linkage.linkonce_odr and function.name[:3] != "NRT":
                # Even an internal symbol hides another of its name from code that is loaded later.
                function.linkage, function.name = "internal", f"{function.name}.own"
        # Inlining would hide the pairs of counts from the pruning, so that comes first too.
        plain = binding.create_pipeline_tuning_options(speed_level=0)
        builder = binding.create_pass_builder(self._codegen._tm, plain)
        passes = builder.getModulePassManager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)
        tuning = binding.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = True
        tuning.loop_unrolling = tuning.loop_interleaving = False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)
        self._finalize_final_module()
