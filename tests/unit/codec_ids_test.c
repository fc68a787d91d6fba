// SPDX-License-Identifier: GPL-2.0
/* Dumps store codec ids, so each id must belong to one driver and must never change. */
#include <kselftest_harness.h>

#include "shared/drivers/codecs.h"
#include "shared/drivers/cxgb4/codec.h"
#include "shared/drivers/mlx5/codec.h"
#include "shared/drivers/rxe/codec.h"
#include "shared/drivers/siw/codec.h"

#define TABLE_ADDRESS(name, NAME) &qd_##name##_codecs,

static const struct qd_codec_table *const tables[] = { QD_DRIVERS(TABLE_ADDRESS) };

TEST(each_id_belongs_to_at_most_one_driver)
{
	for (unsigned int id = 0; id < QD_MAX_CODECS; id++) {
		unsigned int driver_count = 0;

		for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
			driver_count += tables[i]->by_id[id] != nullptr;
		EXPECT_GE(1, driver_count)
		TH_LOG("id %u", id);
	}
}

TEST(format_1_ids_are_unchanged)
{
	static const struct {
		unsigned int expected_id;
		unsigned int id;
		const struct qd_codec_table *table;
		bool is_completion;
	} cases[] = {
		{ 1, QD_CODEC_RXE_SEND, &qd_rxe_codecs, false },
		{ 2, QD_CODEC_RXE_DATAGRAM, &qd_rxe_codecs, false },
		{ 3, QD_CODEC_RXE_RECV, &qd_rxe_codecs, false },
		{ 4, QD_CODEC_RXE_CQE, &qd_rxe_codecs, true },
		{ 5, QD_CODEC_SIW_SEND, &qd_siw_codecs, false },
		{ 6, QD_CODEC_SIW_RECV, &qd_siw_codecs, false },
		{ 7, QD_CODEC_SIW_CQE, &qd_siw_codecs, true },
		{ 8, QD_CODEC_MLX5_SEND, &qd_mlx5_codecs, false },
		{ 9, QD_CODEC_MLX5_DATAGRAM, &qd_mlx5_codecs, false },
		{ 10, QD_CODEC_MLX5_XRC, &qd_mlx5_codecs, false },
		{ 11, QD_CODEC_MLX5_ETHERNET, &qd_mlx5_codecs, false },
		{ 12, QD_CODEC_MLX5_IPOIB, &qd_mlx5_codecs, false },
		{ 13, QD_CODEC_MLX5_DC, &qd_mlx5_codecs, false },
		{ 14, QD_CODEC_MLX5_RECV, &qd_mlx5_codecs, false },
		{ 15, QD_CODEC_MLX5_CQE, &qd_mlx5_codecs, true },
		{ 16, QD_CODEC_CXGB4_WR, &qd_cxgb4_codecs, false },
		{ 17, QD_CODEC_CXGB4_CQE, &qd_cxgb4_codecs, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct qd_codec *codec = qd_find_codec(cases[i].expected_id);

		ASSERT_EQ(cases[i].expected_id, cases[i].id);
		ASSERT_TRUE(codec != nullptr);
		EXPECT_EQ(cases[i].table->by_id[cases[i].id], codec);
		EXPECT_EQ(cases[i].is_completion, codec->is_completion);
	}
}

TEST(unknown_ids_have_no_codec)
{
	EXPECT_EQ(NULL, qd_find_codec(0));
	EXPECT_EQ(NULL, qd_find_codec(QD_MAX_CODECS));
	EXPECT_EQ(NULL, qd_find_codec(UINT8_MAX));
}

TEST_HARNESS_MAIN
