import subprocess
import sys


def test_small_moments_load_no_heavy_library():
    script = (
        "import sys, numpy; from loadstone.blocks.rows import Rows; from loadstone.numerics.pca.moments import Moments;"
        "Moments.of(Rows(numpy.eye(50))); assert not {'numba', 'sklearn', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
