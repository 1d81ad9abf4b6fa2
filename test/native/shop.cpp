// Prints the return addresses of a call through inlined functions, and then its own mappings.
#include <cstdio>
#include <execinfo.h>
#include <fstream>
#include <iostream>
#include <map>
#include <string>

#ifndef SHOP
#define SHOP shop
#endif

namespace SHOP
{
__attribute__((noinline)) int
report()
{
	void *addresses[64];
	int count = backtrace(addresses, 64);

	for (int i = 0; i < count; i++)
		std::printf("return %p\n", addresses[i]);
	return count;
}

template <typename Price> struct Cart
{
	std::map<std::string, Price> prices;

	__attribute__((always_inline)) void
	audit() const
	{
		report();
	}

	__attribute__((noinline)) Price
	total(const std::string &item)
	{
		audit();
		return prices[item] + 1;
	}
};
}

int
main(int argc, char **argv)
{
	SHOP::Cart<long> cart;
	long total = cart.total(argv[0]);

	std::cout << std::ifstream("/proc/self/maps").rdbuf();
	return total != argc;
}
