# The whole toolchain without root: conda env create -f environment.yml
name: spatter_bench
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - cmake
  - make
  - pkg-config
  - benchmark
  - cli11
  - elfutils
  - fmt
  - libarchive
  - libboost-devel
  - libhwloc
  - libxml2-devel  # hwloc's pkg-config file asks for it
  - libhwy
  - nlohmann_json
  - utfcpp
  - zlib
  - zstd
  - lz4-c
  - clhpp
  - ocl-icd
  - pocl>=3.1
  - gtest
  - gmock
  - python
  - matplotlib-base
  - scipy
  - pytest
  - pandas
  - pip
