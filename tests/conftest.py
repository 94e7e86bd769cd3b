import gc
import os

# Test processes already fill the cores, and BLAS threads that wait for one spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(10_000)  # each full collection walks every module and every collected test
