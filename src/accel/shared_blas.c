#include "accel/shared_blas.h"

bool shared_blas_build(Context *cx, Builder *builder, const AccelInstance *instance, BlasFormat format,
                       SharedBlas *blas) {
    blas->format = format;
    blas->is_deformable = instance->deformed.stamp != 0;
    if (format == BLAS_FOR_CPU) return wide_bvh_build_blas(cx, builder, instance, &blas->wide);
    // A driver builds a deformed instance's tree from its pose.
    if (format == BLAS_FOR_RAY_QUERIES) return blas->is_deformable || triangle_list_of(cx, instance, &blas->triangles);
    bool built = bvh_build_blas(cx, builder, instance, &blas->cells, &blas->tree);
    blas->cell_count = (uint32_t)blas->cells.count;
    return built;
}

void shared_blas_free(SharedBlas *blas) {
    wide_bvh_free(&blas->wide);
    array_free(&blas->cells);
    triangle_list_free(&blas->triangles);
}
