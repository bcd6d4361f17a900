# cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=WHERE_ARPENT_IS_INSTALLED

cmake_minimum_required(VERSION 3.16)
project(ArpentExamples LANGUAGES C CXX)

find_package(Arpent 0.1 REQUIRED)

add_executable(buffers buffers.c)
target_link_libraries(buffers PRIVATE Arpent::arpent)

find_package(GDAL)
if(GDAL_FOUND)
  add_executable(dataset dataset.cpp)
  target_compile_features(dataset PRIVATE cxx_std_17)
  target_link_libraries(dataset PRIVATE Arpent::arpent GDAL::GDAL)
endif()
