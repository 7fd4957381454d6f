#ifndef ANTITHETIC_H
#define ANTITHETIC_H

/// Registers the pass `antithetic`, which mirrors each normal draw in its mean.
void registerAntitheticPass();

#endif // ANTITHETIC_H
