"""Building C for a Cortex-M4F, and running it in an emulator that counts instructions and watches the stack."""

import subprocess

import numpy as np
import unicorn
from unicorn import arm_const

FLAGS = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
FLASH = 0x10000
RAM = 0x20000000
SIZE = 1 << 22
ANSWER = RAM + SIZE // 2
END = FLASH + SIZE - 4
PAINT = b"\xa5" * 65536


def tool(name, *arguments, folder):
    return subprocess.run([f"arm-none-eabi-{name}", *arguments], cwd=folder, check=True, stdout=subprocess.PIPE).stdout


class Board:
    """One C file, linked with whatever it needs of the libraries. `flash` is the size of all that."""

    def __init__(self, text, folder, flags=("-Os",)):
        (folder / "rule.c").write_text(text)
        link = ["-nostartfiles", "--specs=nosys.specs", f"-Wl,-Ttext={FLASH:#x},-e,0"]
        tool("gcc", *FLAGS, *flags, *link, "rule.c", "-lm", "-o", "rule.elf", folder=folder)
        tool("objcopy", "-O", "binary", "rule.elf", "rule.bin", folder=folder)
        self.flash = sum(map(int, tool("size", "rule.elf", folder=folder).split()[6:8]))
        lines = [line.split() for line in tool("nm", "rule.elf", folder=folder).decode().splitlines()]
        self.symbols = {line[2]: int(line[0], 16) for line in lines if len(line) == 3}
        self.stack = 0
        self.instructions = 0
        self._image = (folder / "rule.bin").read_bytes()
        self._start()

    def _start(self):
        self._core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        self._core.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
        self._core.mem_map(FLASH, SIZE)
        self._core.mem_map(RAM, SIZE)
        self._core.mem_write(FLASH, self._image)

    def count_instructions(self):
        """From now on. That includes those which an IT instruction skips, since they take their cycle too."""
        counts = {}

        def count(core, address, size, _):
            if (address, size) not in counts:
                halves = iter(np.frombuffer(core.mem_read(address, size), np.uint16).tolist())
                counts[address, size] = len([half >= 0xE800 and next(halves) for half in halves])
            self.instructions += counts[address, size]

        self._start()
        self._core.hook_add(unicorn.UC_HOOK_BLOCK, count)

    def call(self, function, x=b"", second=ANSWER):
        """Its first argument points to the bytes of x, and its second to the room that `answer` reads."""
        core = self._core
        core.mem_write(RAM, bytes(x))
        core.mem_write(RAM + SIZE - len(PAINT), PAINT)
        registers = {"R0": RAM, "R1": second, "SP": RAM + SIZE, "LR": END | 1}
        for name, value in registers.items():
            core.reg_write(getattr(arm_const, f"UC_ARM_REG_{name}"), value)
        core.emu_start(self.symbols[function] | 1, END)
        used = bytes(core.mem_read(RAM + SIZE - len(PAINT), len(PAINT))).lstrip(PAINT[:1])
        self.stack = max(self.stack, len(used))
        return int(np.uint32(core.reg_read(arm_const.UC_ARM_REG_R0)).astype(np.int32))

    def answer(self, classes):
        """The status and the probabilities that `assess` has left."""
        content = self._core.mem_read(ANSWER, 8 + 4 * classes)
        return int(np.frombuffer(content, np.int32)[1]), np.frombuffer(content, np.float32)[2:]
