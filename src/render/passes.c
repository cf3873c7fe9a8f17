// A frame's passes, in order.
#include "render/frame.h"

#define PASSES(X)                                                       \
    X(sync)          /* The world's changes, to the device. */          \
    X(compile)       /* The kernels that it needs. */                   \
    X(views)         /* The cameras, and their clear colours. */        \
    X(history)       /* How long the view has been still. */            \
    X(reprojection)  /* What is to be had of the last frame. */         \
    X(caustics)      /* The photons of the reference. */                \
    X(shade)         /* The visibility buffer, and from it radiance. */ \
    X(denoise)       /* Its noisy light. */                             \
    X(taa)           /* A blend with the last frame. */                 \
    X(keep_frame)    /* For the next. */                                \
    X(stencil)       /* Which instances leave a value. */               \
    X(light_meter)   /* Light and paint, for the next three. */         \
    X(precipitation) /* Rain and snow. */                               \
    X(adaptation)    /* Whether this is a cut. */                       \
    X(white_balance) /* The white point. */                             \
    X(auto_exposure) /* The exposure. */                                \
    X(early_smaa)    /* The post-process stack, in either order. */     \
    X(bloom)                                                            \
    X(smaa)                                                             \
    X(tonemap) /* From radiance to the image. */                        \
    X(overlay) /* Lines, sprites and text. */                           \
    X(blit)    /* From the image to the output's format. */

#define DECLARE(name) extern const Pass name##_pass;
PASSES(DECLARE)

#define ADDRESS(name) &name##_pass,
const Pass *const frame_passes[] = {PASSES(ADDRESS) NULL};

_Static_assert(COUNT_OF(frame_passes) <= MAX_PASSES, "each pass has a timing");
